from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('support', '0002_cache_table'),
    ]

    operations = [
        migrations.AlterField(
            model_name='historicalproduct',
            name='mode',
            field=models.CharField(choices=[('live', 'Live: the AI works each new ticket first'), ('draft', 'Draft: tickets go to staff, with a reply that the AI suggests'), ('off', 'Off: tickets go straight to staff')], default='live', max_length=10, verbose_name='AI mode'),
        ),
        migrations.AlterField(
            model_name='product',
            name='mode',
            field=models.CharField(choices=[('live', 'Live: the AI works each new ticket first'), ('draft', 'Draft: tickets go to staff, with a reply that the AI suggests'), ('off', 'Off: tickets go straight to staff')], default='live', max_length=10, verbose_name='AI mode'),
        ),
    ]
