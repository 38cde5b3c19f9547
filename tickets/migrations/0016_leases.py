import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('tickets', '0015_gap_events'),
    ]

    operations = [
        migrations.RemoveField(
            model_name='poll',
            name='lease',
        ),
        migrations.AddField(
            model_name='outgoingmail',
            name='crashes',
            field=models.PositiveSmallIntegerField(default=0),
        ),
        migrations.AddField(
            model_name='outgoingmail',
            name='fence',
            field=models.PositiveIntegerField(default=0, help_text='Rises with each claim; older ones cannot write.'),
        ),
        migrations.AddField(
            model_name='outgoingmail',
            name='lease_until',
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name='poll',
            name='crashes',
            field=models.PositiveSmallIntegerField(default=0),
        ),
        migrations.AddField(
            model_name='poll',
            name='fence',
            field=models.PositiveIntegerField(default=0, help_text='Rises with each claim; older ones cannot write.'),
        ),
        migrations.AddField(
            model_name='poll',
            name='lease_until',
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AlterField(
            model_name='poll',
            name='due_at',
            field=models.DateTimeField(default=django.utils.timezone.now),
        ),
    ]
