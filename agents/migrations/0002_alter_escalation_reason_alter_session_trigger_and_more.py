import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('agents', '0001_initial'),
        ('tickets', '0004_alter_event_kind_alter_ticket_handoff_reason'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AlterField(
            model_name='escalation',
            name='reason',
            field=models.CharField(choices=[('low_confidence', 'Low confidence'), ('no_knowledge', 'No articles for this product'), ('ungrounded', 'Answer not backed by an article'), ('questions_exhausted', 'Still unclear after questions'), ('solutions_exhausted', 'Solutions did not help'), ('runbook_exhausted', 'Runbook did not help'), ('tool_failed', 'A tool failed'), ('approval_rejected', 'Action rejected'), ('approval_expired', 'Approval expired'), ('verification_failed', 'Check still fails'), ('unverified_fix', 'Customer says fixed; not verified'), ('human_requested', 'Customer asked for a person'), ('model_requested', 'AI asked for a person'), ('provider_failed', 'Model unavailable'), ('unusable_output', "Model's answer unusable"), ('budget_exhausted', 'Budget used up'), ('policy', 'Always a person, by policy'), ('other_problems', 'Other problems remain'), ('kill_switch', 'Kill switch'), ('ai_off', 'AI off for this product'), ('draft_mode', 'Draft mode'), ('drafted', 'Reply drafted'), ('taken_over', 'Taken over by staff'), ('internal_error', 'Internal error'), ('opened_by_staff', 'Opened for a caller'), ('reopened', 'Reopened by a reply'), ('known_issue', 'Linked to a known issue'), ('issue_withdrawn', 'Its known issue was withdrawn')], max_length=30),
        ),
        migrations.AlterField(
            model_name='session',
            name='trigger',
            field=models.CharField(choices=[('new_ticket', 'New Ticket'), ('handed_back', 'Handed Back'), ('staff', 'Staff asked for a draft'), ('draft_mode', 'The product went into draft mode'), ('customer', 'Customer'), ('kb_unresolved', 'Offered because Ask had no answer'), ('llm_router', 'Offered by the router')], max_length=20),
        ),
        migrations.AlterField(
            model_name='toolcall',
            name='ruling',
            field=models.CharField(choices=[('run', 'It may run at once.'), ('needs_consent', 'The customer must consent.'), ('needs_approval', 'Staff must approve.'), ('over_budget', 'The session has used its tool calls.'), ('unknown', 'There is no such tool.'), ('other_product', 'The tool is not enabled for this product.'), ('off', 'The tool is switched off.'), ('not_permitted', "The product has not granted the tool's permission."), ('only_drafting', 'A draft may use only low-risk tools that change nothing.'), ('unconfirmed', 'The customer has not signed in.'), ('bad_arguments', 'The arguments do not fit the tool.'), ('repeat', 'The same change has already been sent.'), ('declined', 'The customer has already declined this.')], max_length=20),
        ),
        migrations.CreateModel(
            name='Suggestion',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('body', models.TextField()),
                ('citations', models.JSONField(blank=True, default=list, help_text='Each with key, title and quote.')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('outcome', models.CharField(choices=[('pending', 'Waiting for staff'), ('sent', 'Sent as it was'), ('edited', 'Edited and sent'), ('discarded', 'Discarded'), ('unused', 'Not used')], default='pending', max_length=10)),
                ('decided_at', models.DateTimeField(blank=True, null=True)),
                ('decided_by', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('diagnosis', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='agents.diagnosis')),
                ('editor', models.ForeignKey(blank=True, help_text='Who has it in their reply box. Their next reply counts as this one.', null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('message', models.OneToOneField(blank=True, help_text='As it was sent.', null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='tickets.message')),
                ('session', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='suggestion', to='agents.session')),
            ],
            options={
                'ordering': ['id'],
                'constraints': [models.CheckConstraint(condition=models.Q(models.Q(('message__isnull', False), ('outcome__in', ['sent', 'edited'])), models.Q(models.Q(('outcome__in', ['sent', 'edited']), _negated=True), ('message', None)), _connector='OR'), name='sent_suggestion_has_its_message')],
            },
        ),
    ]
